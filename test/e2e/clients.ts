// The real AWS CLI and OpenTofu, from conda-forge, pointed at moto.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { run } from '../support/cli.ts';

const FOLDER = resolve('.cache/clients');

export function installClients() {
  if (existsSync(`${FOLDER}/bin/tofu`)) return;
  const packages = ['awscli', 'opentofu', 'terraform-provider-aws'];
  try {
    execFileSync('micromamba', ['create', '-qy', '-p', FOLDER, '-c', 'conda-forge', ...packages], {
      stdio: ['ignore', 2, 2],
      env: process.env,
    });
  } catch (cause) {
    throw new Error(`These tests need micromamba, to install ${packages.join(', ')} from conda-forge.`, { cause });
  }
}

/** Runs lines as a user would paste them, and stops at the first that fails. */
export async function shell(lines, cwd) {
  const env = {
    PATH: `${FOLDER}/bin:${process.env.PATH}`,
    AWS_PAGER: '',
    CHECKPOINT_DISABLE: '1',
    TF_CLI_CONFIG_FILE: '/dev/null',
  };
  const { status, stdout, stderr } = await run('sh', ['-ec', lines.join('\n')], { env, cwd });
  // A failure inside a waiting loop's condition does not stop the shell.
  if (status !== 0 || /error/i.test(stderr)) throw new Error(`exit ${status}: ${stderr}${stdout.slice(-2000)}`);
  return stdout;
}

export const TOFU_INIT = `tofu init -no-color -plugin-dir=${FOLDER}/plugins`;

/** Every service follows AWS_ENDPOINT_URL, and nothing looks for an account or the metadata address. */
export const PROVIDER = `terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws" }
  }
}
provider "aws" {
  region                      = "us-east-1"
  skip_credentials_validation = true
  skip_metadata_api_check     = true
  skip_requesting_account_id  = true
  max_retries                 = 1
}
`;

# Attaches one table's stream to tablewise. Use it beside the table: tablewise needs no change.
terraform {
  required_providers {
    aws = { source = "registry.terraform.io/hashicorp/aws", version = ">= 5.0" }
  }
}

variable "stream_arn" {
  description = "The table's stream. NEW_AND_OLD_IMAGES is the view type that shows everything."
  type        = string
}

variable "stage" {
  type    = string
  default = "prod"
}

data "aws_ssm_parameter" "failure_queue" {
  name = "/tablewise/${var.stage}/failure-queue-arn"
}

resource "aws_lambda_event_source_mapping" "this" {
  event_source_arn                   = var.stream_arn
  function_name                      = "tablewise-${var.stage}-stream"
  starting_position                  = "LATEST"
  tumbling_window_in_seconds         = 60
  batch_size                         = 10000
  maximum_batching_window_in_seconds = 10
  parallelization_factor             = 1
  maximum_retry_attempts             = 10000

  destination_config {
    on_failure {
      destination_arn = data.aws_ssm_parameter.failure_queue.value
    }
  }
}

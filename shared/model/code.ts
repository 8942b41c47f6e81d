// The code that declares a table, and a change in the languages of such code.

export type CodeDialect = 'cloudFormation' | 'cdk' | 'terraform';

/** What a table's tags show of the code whose next deployment can undo a command. */
export interface CodeOwner {
  /** As its users call it. */
  tool: string;
  /** The tool's own, or the nearest to it. */
  dialect: CodeDialect;
  stack: string | null;
  /** The table's in that CloudFormation stack. */
  logicalId: string | null;
}

/** The whole table as it is after a change, in each dialect. */
export interface ChangeAsCode extends Record<CodeDialect, string> {
  /** Only what changes, in a line for each table, GSI or scaling target. */
  edits: Record<CodeDialect, string[]>;
}

// The parts of Node and chdb that the peer uses, so that it can be checked without installing ClickHouse.
declare const process: { argv: string[]; stdin: unknown };
declare const console: { log(line: string): void };

declare module "node:readline" {
  export function createInterface(options: { input: unknown }): AsyncIterable<string>;
}

declare module "chdb" {
  export class Session {
    constructor(path?: string);
    query(statement: string, format?: string): string;
    close(): void;
  }
}

// Runs each line of standard input as a ClickHouse statement, and answers with one line.
import { createInterface } from "node:readline";
import { Session } from "chdb";

/** @type {Session} */
const session = new Session(process.argv[2]);
for await (const statement of createInterface({ input: process.stdin })) {
  console.log(session.query(statement, "CSV").trim());
}
session.close();

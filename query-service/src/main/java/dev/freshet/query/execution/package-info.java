/** The path of a query from any protocol: admission, validation, grants, snapshot, pruning and dispatch to a worker. */
package dev.freshet.query.execution;

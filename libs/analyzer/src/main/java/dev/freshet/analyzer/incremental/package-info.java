/**
 * Compiles a logical plan into operators that can be maintained from signed deltas, and holds the SQL of each delta rule.
 * A delta is a query with an operator's columns and {@link dev.freshet.analyzer.incremental.OperatorSql#WEIGHT}, which is 1
 * for an inserted row and -1 for a deleted one. Nothing here reads data.
 */
package dev.freshet.analyzer.incremental;

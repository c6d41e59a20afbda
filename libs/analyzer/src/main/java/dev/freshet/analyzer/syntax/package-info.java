/**
 * The typed syntax tree of a query. It is read strictly from the engine's parse tree: a node or field that has no
 * counterpart here rejects the query, so no analysis can overlook a part of it.
 */
package dev.freshet.analyzer.syntax;

/**
 * Determines which rows of its tables a query requires, for both bounds inference and pruning.
 *
 * <p>The logical plan is translated to a tree of nodes through which two things flow. Facts flow up: what holds for every
 * row, whatever the tables contain. Demand flows down: the rows that must be correct. If a node's inputs are correct where
 * they are demanded, and arbitrary elsewhere, then the node is correct where it is demanded. Omitting a fact or widening a
 * demand is always safe, and that is all that happens to a construct that the analysis does not model.
 */
package dev.freshet.analyzer.demand;

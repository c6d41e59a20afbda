/**
 * The logical plan: relational algebra with every name resolved. Bounds, pruning and the incremental analysis all read
 * it. It fails closed: what the planner does not model becomes a {@link dev.freshet.analyzer.plan.PlanNode.Opaque} or an
 * {@link dev.freshet.analyzer.plan.UnknownValue}, which names the construct and which no analysis can take for absent.
 */
package dev.freshet.analyzer.plan;

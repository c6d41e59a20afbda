/** Rewrites a logical plan into the few operators that have delta rules, with an exact type for every column. */
package dev.freshet.analyzer.plan.normalize;

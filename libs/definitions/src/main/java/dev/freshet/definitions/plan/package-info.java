/** Describes the effect, cost and data loss of a change of definitions. */
package dev.freshet.definitions.plan;

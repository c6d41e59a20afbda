/** Reports loads and updates to an OpenLineage receiver. */
package dev.freshet.scheduler.lineage;

/** Pure decisions on expiry, restoring expired rows, compaction and merging stamps. */
package dev.freshet.model.maintenance;

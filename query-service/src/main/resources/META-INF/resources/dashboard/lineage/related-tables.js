/**
 * A table with its ancestors and dependents.
 * @template {TableStatus} T
 * @param {T[]} tables
 * @param {string} focus
 * @param {number} maxDistance how far to go in each direction
 */
export function findRelatedTables(tables, focus, maxDistance) {
  const byName = new Map(tables.map((table) => [table.name, table]));
  const related = new Set([focus]);
  for (const direction of /** @type {const} */ (["sources", "dependents"])) {
    const reached = new Map([[focus, 0]]);
    // A map's iterator also visits what is added meanwhile.
    for (const [name, distance] of reached) {
      related.add(name);
      for (const next of distance < maxDistance ? (byName.get(name)?.[direction] ?? []) : []) {
        if (!reached.has(next)) reached.set(next, distance + 1);
      }
    }
  }
  return tables.filter(({ name }) => related.has(name));
}

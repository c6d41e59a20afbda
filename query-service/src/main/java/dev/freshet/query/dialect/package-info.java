/** PostgreSQL compatibility on top of the engine's SQL: schema names, functions, types and the catalog relations. */
package dev.freshet.query.dialect;

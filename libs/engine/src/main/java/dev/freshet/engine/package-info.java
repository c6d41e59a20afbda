/**
 * The SQL engine, DuckDB, behind {@link dev.freshet.engine.SqlEngine} and {@link dev.freshet.engine.SqlSession}. No other module
 * uses a type of JDBC or of the driver.
 */
package dev.freshet.engine;

/** SQL statements that update tables. */
package dev.freshet.tables.sql;

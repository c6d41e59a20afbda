/** Reading the result of a query, as rows of JDK values or as an Arrow stream. No JDBC type leaves this package. */
package dev.freshet.engine.result;

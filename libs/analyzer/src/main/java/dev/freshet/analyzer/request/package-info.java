/** Parses the SQL and the parameters of a user's request. */
package dev.freshet.analyzer.request;

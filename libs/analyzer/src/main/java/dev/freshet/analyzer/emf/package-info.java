/** Rewrites EMF-SQL, which has grouping variables, into standard SQL. */
package dev.freshet.analyzer.emf;

/** The query service's settings and beans. */
package dev.freshet.query;

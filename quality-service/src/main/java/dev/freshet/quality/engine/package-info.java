/** The quality service's SQL engine and table scans. */
package dev.freshet.quality.engine;

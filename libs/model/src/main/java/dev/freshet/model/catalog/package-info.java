/** The compiled tables of a warehouse, and their dependency graph. */
package dev.freshet.model.catalog;

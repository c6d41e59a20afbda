/** Parses definition files, and reports every problem with its line. */
package dev.freshet.definitions.yaml;

/** Access to the engine's parser and function catalogue, and the tokens of SQL text. */
package dev.freshet.analyzer.parse;

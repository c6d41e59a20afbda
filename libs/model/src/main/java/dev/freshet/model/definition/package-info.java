/** Table definitions as users write them, with defaults filled in. */
package dev.freshet.model.definition;

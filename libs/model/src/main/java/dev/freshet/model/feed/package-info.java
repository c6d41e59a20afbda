/** The pure decisions about a load into a raw table: whether it may commit, and how far the safe edge moves. */
package dev.freshet.model.feed;

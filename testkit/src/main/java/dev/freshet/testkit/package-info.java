/** Starts real servers for tests, and calls them as a user would. */
package dev.freshet.testkit;

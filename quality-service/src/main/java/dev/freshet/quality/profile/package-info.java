/** Discovers approximate keys and functional dependencies. */
package dev.freshet.quality.profile;

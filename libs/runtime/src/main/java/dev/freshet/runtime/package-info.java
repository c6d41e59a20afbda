/** Supervised threads, keyed task scheduling, retries and bounded collections. */
package dev.freshet.runtime;

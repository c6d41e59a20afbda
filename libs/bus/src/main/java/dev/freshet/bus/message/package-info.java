/** The messages that services send each other. */
package dev.freshet.bus.message;

/** The simulated feed of the demo. */
package dev.freshet.standalone.demo;

/** The quality service: wiring and settings. */
package dev.freshet.quality;

/** Alerts and the conditions that raise them. */
package dev.freshet.model.alert;

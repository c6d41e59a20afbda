/** The settings that all services share. */
package dev.freshet.service.settings;

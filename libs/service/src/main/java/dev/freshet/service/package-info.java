/** The Quarkus wiring that all services share. */
package dev.freshet.service;

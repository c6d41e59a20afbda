/** Liveness and readiness checks. */
package dev.freshet.service.health;

/** Authentication of bearer tokens into a Quarkus {@code SecurityIdentity}, for any protocol. */
package dev.freshet.service.access;

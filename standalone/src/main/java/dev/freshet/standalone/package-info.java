/** The commands that run all services, or only a broker, in one process. */
package dev.freshet.standalone;

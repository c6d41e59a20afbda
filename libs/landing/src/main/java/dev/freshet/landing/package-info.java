/** Landing areas, their change notifications, and the external programs that find and extract files. */
package dev.freshet.landing;

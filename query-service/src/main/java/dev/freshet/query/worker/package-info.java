/**
 * The processes in which users' queries run. The engine cannot be interrupted inside a function, and its memory limit
 * does not cover single values, so a query that exceeds its timeout or memory is ended by killing its process.
 */
package dev.freshet.query.worker;

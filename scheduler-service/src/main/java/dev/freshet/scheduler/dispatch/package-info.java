/** The deterministic state machine that assigns jobs to tracks. */
package dev.freshet.scheduler.dispatch;

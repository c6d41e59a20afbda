package dev.freshet.cli.init;

/** Whether the day or the month comes first in a date such as 01/02/2024. */
enum DateOrder {
    DAY,
    MONTH;

    /** Joins the day and the month in this order. */
    String arrange(String day, String separator, String month) {
        return this == DAY ? day + separator + month : month + separator + day;
    }
}

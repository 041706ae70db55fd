package dev.dvt.connectors.mysql;

import java.time.Month;
import java.time.Year;

/** The proleptic Gregorian calendar over the server's years, 1 to 9999, without an object for each date. */
final class Calendar {
    static final long MICROS_PER_SECOND = 1_000_000;
    static final long MICROS_PER_DAY = 86_400 * MICROS_PER_SECOND;
    static final int FIRST_DAY = -719_162;
    static final int LAST_DAY = 2_932_896;

    /** Years are counted from March, so that a leap day is the last of its year. This is 1 March of the year 0. */
    private static final int ORIGIN = -719_468;

    private static final int DAYS_PER_400_YEARS = 146_097;

    private Calendar() {}

    static boolean exists(int year, int month, int day) {
        return year > 0
                && month > 0
                && month <= 12
                && day > 0
                && (day <= 28 || day <= Month.of(month).length(Year.isLeap(year)));
    }

    static int epochDay(int year, int month, int day) {
        boolean early = month < 3;
        return ORIGIN
                + daysBeforeYear(early ? year - 1 : year)
                + daysBeforeMonth(early ? month + 9 : month - 3)
                + day
                - 1;
    }

    /** The date as the number whose digits are YYYYMMDD. */
    static int digits(int epochDay) {
        int days = epochDay - ORIGIN;
        int year = (days + 2) * 400 / DAYS_PER_400_YEARS;
        if (daysBeforeYear(year) > days) {
            year--;
        }
        int dayOfYear = days - daysBeforeYear(year);
        int month = (5 * dayOfYear + 2) / 153;
        int day = dayOfYear - daysBeforeMonth(month) + 1;
        return month < 10 ? year * 10_000 + (month + 3) * 100 + day : (year + 1) * 10_000 + (month - 9) * 100 + day;
    }

    private static int daysBeforeYear(int year) {
        return year * 365 + year / 4 - year / 100 + year / 400;
    }

    private static int daysBeforeMonth(int monthsSinceMarch) {
        return (153 * monthsSinceMarch + 2) / 5;
    }
}

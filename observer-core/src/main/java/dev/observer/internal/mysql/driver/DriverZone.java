package dev.observer.internal.mysql.driver;

import java.io.Serializable;
import java.util.TimeZone;
import org.jspecify.annotations.Nullable;

/**
 * The time zone in which a driver takes the server's times to be, which need not be the session's.
 *
 * @param configured null for the JVM's, which an application may yet change
 * @param mariadbs whether it is MariaDB's driver, which applies the zone to other types than MySQL's does
 * @param movesLocalTimes whether even a LocalDateTime is moved from that zone to the JVM's
 */
public record DriverZone(@Nullable TimeZone configured, boolean mariadbs, boolean movesLocalTimes)
        implements Serializable {

    public DriverZone {
        if (configured != null
                && configured.getID().equals(TimeZone.getDefault().getID())) {
            configured = null;
        }
    }

    public TimeZone get() {
        return configured == null ? TimeZone.getDefault() : configured;
    }
}

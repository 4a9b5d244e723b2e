package dev.observer.contract;

import dev.observer.support.Backend;
import dev.observer.support.OnDatabases;
import dev.observer.support.TestApp;
import jakarta.persistence.Embeddable;
import jakarta.persistence.Entity;
import jakarta.persistence.Id;
import java.net.InetAddress;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import org.hibernate.annotations.JdbcTypeCode;
import org.hibernate.annotations.Struct;
import org.hibernate.type.SqlTypes;
import org.junit.jupiter.api.Test;

/** The types that Hibernate maps only on PostgreSQL. */
@OnDatabases({Backend.POSTGRES, Backend.LOGICAL})
public class PostgresEntityContract extends EntityFixture {

    enum Mood {
        CALM,
        CROSS
    }

    @Embeddable
    record Extent(Integer width, String unit) {}

    @Embeddable
    record Corner(Integer x, String label) {}

    @Entity(name = "Special")
    static class Special {
        @Id
        long id;

        @JdbcTypeCode(SqlTypes.NAMED_ENUM)
        Mood mood = Mood.CROSS;

        @JdbcTypeCode(SqlTypes.INTERVAL_SECOND)
        Duration ahead = Duration.parse("P2DT3H0.5S");

        @JdbcTypeCode(SqlTypes.INTERVAL_SECOND)
        Duration behind = Duration.parse("-PT1H30M");

        InetAddress host = InetAddress.getLoopbackAddress();

        @JdbcTypeCode(SqlTypes.JSON)
        Extent extent = new Extent(3, "cm");

        @Struct(name = "corner")
        Corner corner = new Corner(1, "top, left");

        UUID[] ids = {new UUID(1, 2)};
        List<Instant> instants = List.of(Instant.parse("2026-07-01T00:10:00Z"));
        List<LocalDateTime> times = List.of(LocalDateTime.parse("2026-07-01T00:10"));
        List<LocalDate> dates = List.of(LocalDate.parse("2026-07-01"));
        Set<Mood> moods = Set.of(Mood.CROSS);
    }

    @Test
    void readsThemAsHibernateDoes() {
        Listening<Special> specials = new Listening<Special>() {};
        TestApp app = startJpa(List.of(Special.class), specials);
        persist(app, List.of(new Special()));

        assertAsHibernateReads(app, specials.heard, 1);
    }
}

package dev.observer.internal.postgres.driver;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.datasource.DelegatingDataSource;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

class CredentialsTest {

    /** Has the getters of Tomcat's pool. */
    public static class Withholding extends DriverManagerDataSource {
        @Override
        public String getPassword() {
            return "Password not available as DataSource/JMX operation.";
        }

        public Object getPoolProperties() {
            return new DriverManagerDataSource("jdbc:postgresql:shop", "shop", "real");
        }
    }

    @Test
    void takesThePasswordFromAPoolsConfigurationAndNotItsPlaceholder() {
        assertThat(Credentials.of(new DelegatingDataSource(new Withholding())))
                .containsOnly(Map.entry("user", "shop"), Map.entry("password", "real"));
    }

    @Test
    void asksHikarisProvider() {
        try (HikariDataSource pool = new HikariDataSource()) {
            pool.setUsername("stale");
            pool.setDataSource(new DriverManagerDataSource("jdbc:postgresql:shop", "inner", "unused"));
            pool.setCredentialsProvider(() -> com.zaxxer.hikari.util.Credentials.of("fresh", "secret"));
            assertThat(Credentials.of(pool)).containsOnly(Map.entry("user", "fresh"), Map.entry("password", "secret"));
        }
    }
}

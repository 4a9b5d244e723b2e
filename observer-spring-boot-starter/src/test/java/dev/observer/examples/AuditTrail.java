package dev.observer.examples;

import dev.observer.ChangeContextProvider;
import dev.observer.ChangeListener;
import dev.observer.Row;
import dev.observer.RowChange;
import java.util.Map;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.stereotype.Component;
import tools.jackson.databind.json.JsonMapper;

@Component
class AuditTrail {
    private final JdbcClient jdbc;
    private final JsonMapper json;

    AuditTrail(JdbcClient jdbc, JsonMapper json) {
        this.jdbc = jdbc;
        this.json = json;
    }

    @Bean
    static ChangeContextProvider currentUser() {
        return () -> {
            Authentication user = SecurityContextHolder.getContext().getAuthentication();
            return user == null ? Map.of() : Map.of("user", user.getName());
        };
    }

    @ChangeListener(tables = "orders", durable = "audit", transactional = true)
    void audit(RowChange change) {
        jdbc.sql("INSERT INTO audit VALUES (?, ?, ?, ?, ?, ?, ?)")
                .params(change.id(), change.transactionId(), change.occurredAt().toEpochMilli())
                .params(change.operation().name(), toJson(change.before()), toJson(change.after()))
                .param(change.context().get("user"))
                .update();
    }

    private String toJson(Row row) {
        return row == null ? null : json.writeValueAsString(row);
    }
}

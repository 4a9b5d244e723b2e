package dev.observer.sqlite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.observer.ChangeContext;
import dev.observer.RowChange;
import dev.observer.support.DatabaseTest;
import dev.observer.support.SqliteDatabase;
import dev.observer.support.TestApp;
import dev.observer.support.TestDatabase;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.PreUpdate;
import jakarta.persistence.Table;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.context.annotation.Bean;
import org.springframework.dao.DataAccessException;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;

/** Within one transaction, each write has the context under which it was made, whenever JPA would have sent it. */
class SqliteJpaContextTest extends DatabaseTest {

    private TestApp app;
    private EntityManager entities;

    @Entity
    @Table(name = "t")
    static class Item {
        @Id
        Integer id;

        String v;

        @PreUpdate
        void opensAContextWithinAFlush() {
            try (ChangeContext ignored = ChangeContext.with("step", "callback")) {
                assertThat(ChangeContext.current()).containsKey("step");
            }
        }
    }

    @ImportAutoConfiguration(HibernateJpaAutoConfiguration.class)
    static class Jpa {
        @Bean
        static PersistenceManagedTypes types() {
            return PersistenceManagedTypes.of(Item.class.getName());
        }
    }

    @Override
    protected TestDatabase newDatabase() {
        return new SqliteDatabase();
    }

    @BeforeEach
    void startJpa() {
        app = startWithTable(Jpa.class);
        entities = SharedEntityManagerCreator.createSharedEntityManager(app.bean(EntityManagerFactory.class));
    }

    private Item persist(int id) {
        Item item = new Item();
        item.id = id;
        entities.persist(item);
        return item;
    }

    private static void as(String user, Runnable work) {
        try (ChangeContext ignored = ChangeContext.with("user", user)) {
            work.run();
        }
    }

    private List<String> users() {
        return app.events(RowChange.class).stream()
                .map(change -> change.key().get("id") + " " + change.context().get("user"))
                .toList();
    }

    @Test
    void eachEntityHasItsOwnUser() {
        app.transaction().executeWithoutResult(status -> {
            Item first = persist(1);
            as("ann", () -> persist(2));
            as("bob", () -> first.v = "changed");
            as("cy", () -> {});
            app.jdbc().update("INSERT INTO t VALUES (3, '')");
            persist(4);
        });

        assertThat(users()).containsExactly("1 null", "2 ann", "1 bob", "3 null", "4 null");
    }

    @Test
    void aWriteThatFailsAtTheCloseLeavesNoContextBehind() {
        database.execute("INSERT INTO t VALUES (1, '')");

        assertThatThrownBy(() -> app.transaction().executeWithoutResult(status -> as("ann", () -> persist(1))))
                .isInstanceOf(DataAccessException.class);

        assertThat(ChangeContext.current()).isEmpty();
    }
}

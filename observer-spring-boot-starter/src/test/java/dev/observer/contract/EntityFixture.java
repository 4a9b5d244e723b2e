package dev.observer.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.observer.Change;
import dev.observer.ChangeListener;
import dev.observer.support.ContractTest;
import dev.observer.support.TestApp;
import jakarta.persistence.EntityManagerFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.hibernate.SessionFactory;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.hibernate.autoconfigure.HibernateJpaAutoConfiguration;
import org.springframework.orm.jpa.persistenceunit.PersistenceManagedTypes;

/** Starts an application with Hibernate, and compares entities with what that reads. */
abstract class EntityFixture extends ContractTest {

    @ImportAutoConfiguration(HibernateJpaAutoConfiguration.class)
    static class WithJpa {}

    TestApp startJpa(List<Class<?>> entities, Object... settings) {
        List<Object> all = new ArrayList<>(List.of(
                WithJpa.class,
                PersistenceManagedTypes.of(entities.stream().map(Class::getName).toArray(String[]::new)),
                "observer.tables=",
                "spring.jpa.hibernate.ddl-auto=update"));
        all.addAll(List.of(settings));
        return start(all.toArray());
    }

    static void persist(TestApp app, List<?> entities) {
        app.bean(EntityManagerFactory.class)
                .unwrap(SessionFactory.class)
                .inTransaction(manager -> entities.forEach(manager::persist));
        app.awaitDelivery();
    }

    abstract static class Listening<T> {
        final List<T> heard = new CopyOnWriteArrayList<>();

        @ChangeListener
        void on(Change<T> change) {
            heard.add(change.after());
        }
    }

    static void assertAsHibernateReads(TestApp app, List<?> heard, int count) {
        EntityManagerFactory factory = app.bean(EntityManagerFactory.class);
        assertThat(heard).hasSize(count);
        for (Object entity : heard) {
            Object id = entity instanceof WideEntities.Seat seat
                    ? new WideEntities.SeatId(seat.tag.id, seat.number)
                    : factory.getPersistenceUnitUtil().getIdentifier(entity);
            Map<String, String> read = factory.unwrap(SessionFactory.class)
                    .fromTransaction(manager -> WideEntities.describe(manager.find(entity.getClass(), id), factory));
            assertThat(WideEntities.describe(entity, factory)).containsAllEntriesOf(read);
        }
    }
}

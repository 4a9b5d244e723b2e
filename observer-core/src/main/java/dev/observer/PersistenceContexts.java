package dev.observer;

import jakarta.persistence.EntityManager;
import java.util.List;
import java.util.Map;
import org.springframework.dao.support.DataAccessUtils;
import org.springframework.orm.jpa.EntityManagerFactoryInfo;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** Has JPA write what it holds back, so that those writes get the {@link ChangeContext} under which they were made. */
final class PersistenceContexts {

    private static final boolean JPA_PRESENT =
            List.of("jakarta.persistence.EntityManager", "org.springframework.orm.jpa.EntityManagerHolder").stream()
                    .allMatch(name -> ClassUtils.isPresent(name, PersistenceContexts.class.getClassLoader()));

    private PersistenceContexts() {}

    /** False if the thread's transaction has no persistence context that could be flushed. */
    static boolean flush() {
        return JPA_PRESENT
                && TransactionSynchronizationManager.isActualTransactionActive()
                && !TransactionSynchronizationManager.isCurrentTransactionReadOnly()
                && Jpa.flush();
    }

    private static final class Jpa {

        static boolean flush() {
            boolean flushed = false;
            for (Map.Entry<Object, Object> resource : Map.copyOf(TransactionSynchronizationManager.getResourceMap())
                    .entrySet()) {
                if (resource.getValue() instanceof EntityManagerHolder holder
                        && isWriting(holder)
                        && !isCalledByProvider()) {
                    try {
                        holder.getEntityManager().flush();
                    } catch (RuntimeException failure) {
                        throw resource.getKey() instanceof EntityManagerFactoryInfo factory
                                        && factory.getJpaDialect() != null
                                ? DataAccessUtils.translateIfNecessary(failure, factory.getJpaDialect())
                                : failure;
                    }
                    flushed = true;
                }
            }
            return flushed;
        }

        private static boolean isWriting(EntityManagerHolder holder) {
            EntityManager manager = holder.getEntityManager();
            return !holder.isRollbackOnly()
                    && manager.isOpen()
                    && manager.isJoinedToTransaction()
                    // Hibernate's manual flush mode, which JPA has no name for.
                    && !"MANUAL".equals(String.valueOf(manager.getProperties().get("org.hibernate.flushMode")));
        }

        /** As in an entity's callback, where a flush would run within a flush. */
        private static boolean isCalledByProvider() {
            return StackWalker.getInstance()
                    .walk(frames -> frames.map(StackWalker.StackFrame::getClassName)
                            .anyMatch(name ->
                                    name.startsWith("org.hibernate.") || name.startsWith("org.eclipse.persistence.")));
        }
    }
}

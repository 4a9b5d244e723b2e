package dev.observer.internal.jdbc;

import org.springframework.aop.RawTargetAccess;
import org.springframework.core.InfrastructureProxy;

/** The wrapper of a pool that others may hold unwrapped. Spring finds one transaction under both. */
public interface SharedPool extends InfrastructureProxy, RawTargetAccess {

    // Declared again, or Spring's proxy would return itself in place of the pool.
    @Override
    Object getWrappedObject();
}

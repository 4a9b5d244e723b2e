package dev.observer.internal.hibernate;

import static java.util.Objects.requireNonNull;

import java.lang.reflect.Field;
import org.hibernate.cache.spi.access.CachedDomainDataAccess;
import org.hibernate.cache.spi.support.AbstractCachedDomainDataAccess;
import org.hibernate.cache.spi.support.DomainDataStorageAccess;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ReflectionUtils;

/** The cached entries of one entity hierarchy, of its natural ids, or of one collection. */
final class CacheRegion {
    private static final @Nullable Field STORAGE =
            ReflectionUtils.findField(AbstractCachedDomainDataAccess.class, null, DomainDataStorageAccess.class);

    private final CachedDomainDataAccess access;
    /** Null for a provider with access strategies of its own, such as Infinispan. Those deal with late loads themselves. */
    private final @Nullable FencedStorage fenced;

    CacheRegion(CachedDomainDataAccess access) {
        this.access = access;
        if (STORAGE != null && access instanceof AbstractCachedDomainDataAccess standard) {
            // Hibernate has no hook before a put.
            ReflectionUtils.makeAccessible(STORAGE);
            DomainDataStorageAccess storage =
                    (DomainDataStorageAccess) requireNonNull(ReflectionUtils.getField(STORAGE, standard));
            fenced = new FencedStorage(storage, access.getRegion().getRegionFactory());
            ReflectionUtils.setField(STORAGE, standard, fenced);
        } else {
            fenced = null;
        }
    }

    void evict(Object cacheKey) {
        if (fenced != null) {
            fenced.invalidate(cacheKey);
        } else {
            access.evict(cacheKey);
        }
    }

    void clear() {
        if (fenced != null) {
            fenced.fenceAll();
        }
        access.evictAll();
    }
}

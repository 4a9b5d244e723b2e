observer.hibernate.evict: true
spring.jpa.properties.hibernate:
  cache.region.factory_class: jcache
  cache.use_query_cache: true
  javax.cache.missing_cache_strategy: create

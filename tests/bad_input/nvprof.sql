-- A small nvprof file. It has two kernels, of 30 ns in all.
BEGIN;
CREATE TABLE StringTable (_id_ INTEGER PRIMARY KEY, value);
INSERT INTO StringTable VALUES (1, '_Z1kIiEvT_'), (2, 'step'), (3, 'GPU');
CREATE TABLE CUPTI_ACTIVITY_KIND_DEVICE AS SELECT 0 id, 3 name, x'01' uuid, 10 numMultiprocessors,
  1000 globalMemoryBandwidth, 1000000 globalMemorySize, 64 maxWarpsPerMultiprocessor,
  32 numThreadsPerWarp;
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (cbid, start, end, processId, threadId, correlationId,
  returnValue);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (211, 10, 20, 5, 6, 1, 0), (135, 21, 22, 5, 6, 2, 0),
  (31, 25, 60, 5, 6, 3, 0), (211, 70, 75, 5, 6, 4, 0), (165, 76, 105, 5, 6, 5, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_DRIVER AS SELECT 1 cbid, 5 start, 6 "end", 6 threadId,
  9 correlationId;
CREATE TABLE CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL (name, start, end, deviceId, contextId, streamId,
  correlationId, gridX, blockX);
INSERT INTO CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL VALUES (1, 30, 40, 0, 1, 7, 1, 12, 64),
  (1, 80, 100, 0, 1, 7, 4, 12, 64);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY2 AS SELECT 45 start, 55 "end", 0 deviceId, 1 contextId,
  7 streamId, 3 correlationId, 4096 bytes, 10 copyKind, 3 srcKind, 0 srcDeviceId, 1 dstDeviceId;
CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT AS SELECT 2 correlationId, 1 contextId, 7 streamId,
  3 eventId;
CREATE TABLE CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER (counterKind, start, end, value, srcId,
  dstId);
INSERT INTO CUPTI_ACTIVITY_KIND_UNIFIED_MEMORY_COUNTER VALUES (1, 31, 33, 4096, 0, 0),
  (4, 30, 34, 2, 0, 0), (3, 65, 0, 8192, 0, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_OVERHEAD AS SELECT 11 start, 15 "end", 1 overheadKind,
  2 objectKind, x'0500000006000000' objectId;
CREATE TABLE CUPTI_ACTIVITY_KIND_MARKER (flags, timestamp, id, objectId, name, domain);
INSERT INTO CUPTI_ACTIVITY_KIND_MARKER VALUES (2, 8, 1, x'0500000006000000', 2, 0),
  (1, 13, 2, x'0500000006000000', 2, 3), (4, 110, 1, x'0500000006000000', 0, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_CONTEXT AS SELECT 1 contextId, 0 deviceId, 7 nullStreamId;
CREATE TABLE CUPTI_ACTIVITY_KIND_STREAM AS SELECT 1 contextId, 9 streamId, 2 flag, 0 priority;
CREATE TABLE CUPTI_ACTIVITY_KIND_NAME AS SELECT 2 objectKind, x'0500000006000000' objectId, 2 name;
COMMIT;

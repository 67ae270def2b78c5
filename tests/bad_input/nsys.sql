-- A small Nsight Systems export with every table that is read. It has two kernels, of 30 ns in all.
-- Process 5 is 83886080 as a global id, and its thread 6 is 83886086.
BEGIN;
CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
INSERT INTO StringIds VALUES (1, 'k(int)'), (2, 'cudaLaunchKernel_v7000'), (3, 'step'),
  (4, 'cudaEventRecord_v3020'), (5, 'cudaMemcpy_v3020'), (6, 'Lazy Function Loading'),
  (7, 'poll'), (8, 'void load<int>(char*)'), (9, '/bin/app'), (10, 'cudaStreamSynchronize');
CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, eventClass, globalTid, correlationId, nameId,
  returnValue);
INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES (10, 20, 0, 83886086, 1, 2, 0),
  (22, 24, 0, 83886086, 2, 4, 0), (25, 60, 0, 83886086, 3, 5, 0), (400, 410, 0, 83886086, 4, 2, 0),
  (411, 450, 0, 83886086, 5, 10, 0);
CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start, end, deviceId, contextId, streamId, correlationId,
  globalPid, demangledName, gridX, gridY, gridZ, blockX, blockY, blockZ, registersPerThread,
  staticSharedMemory, dynamicSharedMemory, graphNodeId);
INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES
  (30, 40, 0, 1, 7, 1, 83886080, 1, 12, 1, 1, 64, 1, 1, 32, 0, 0, NULL),
  (420, 440, 0, 1, 7, 4, 83886080, 1, 12, 1, 1, 64, 1, 1, 32, 0, 0, NULL);
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY AS SELECT 45 start, 55 "end", 0 deviceId, 1 contextId,
  7 streamId, 3 correlationId, 83886080 globalPid, 4096 bytes, 1 copyKind, 0 srcKind, 2 dstKind,
  0 srcDeviceId, 0 dstDeviceId;
CREATE TABLE CUPTI_ACTIVITY_KIND_MEMSET AS SELECT 56 start, 58 "end", 0 deviceId, 1 contextId,
  7 streamId, 83886080 globalPid, 64 bytes, 2 memKind;
CREATE TABLE CUPTI_ACTIVITY_KIND_SYNCHRONIZATION AS SELECT 412 start, 449 "end", 5 correlationId,
  83886080 globalPid, 1 contextId, 7 streamId, 3 syncType, 4294967295 eventId;
CREATE TABLE CUPTI_ACTIVITY_KIND_CUDA_EVENT AS SELECT 2 correlationId, 83886080 globalPid,
  1 contextId, 7 streamId, 3 eventId;
CREATE TABLE CUPTI_ACTIVITY_KIND_OVERHEAD AS SELECT 11 start, 15 "end", 83886086 globalTid,
  6 nameId, 1 correlationId;
CREATE TABLE CUDA_UM_GPU_PAGE_FAULT_EVENTS AS SELECT 31 start, 33 "end", 83886080 globalPid,
  0 deviceId, 6 numberOfPageFaults;
CREATE TABLE CUDA_GPU_MEMORY_USAGE_EVENTS (start, bytes, memoryOperationType, memKind, globalPid,
  deviceId, contextId, address, correlationId);
INSERT INTO CUDA_GPU_MEMORY_USAGE_EVENTS VALUES (5, 512, 0, 2, 83886080, 0, 1, 4096, 0),
  (6, 256, 0, 2, 83886080, 0, 1, 8192, 0), (460, 512, 1, 2, 83886080, 0, 1, 4096, 0);
CREATE TABLE NVTX_EVENTS (start, end, eventType, text, textId, globalTid, domainId, int64Value,
  doubleValue);
INSERT INTO NVTX_EVENTS VALUES (2, 455, 59, NULL, 3, 83886086, 0, -4, NULL),
  (1, NULL, 75, 'library', NULL, 83886086, 1, NULL, NULL),
  (3, 12, 60, 'load 7', NULL, 83886086, 1, NULL, 2.5),
  (4, NULL, 34, 'mark', NULL, 83886086, 0, NULL, NULL);
CREATE TABLE OSRT_API AS SELECT 70 start, 150 "end", 83886086 globalTid, 7 nameId, 0 nestingLevel,
  1 callchainId;
CREATE TABLE COMPOSITE_EVENTS (id, start, globalTid, cpuCycles);
INSERT INTO COMPOSITE_EVENTS VALUES (1, 200, 83886086, 1), (1, 260, 83886086, 1),
  (1, 320, 83886086, 1);
CREATE TABLE OSRT_CALLCHAINS (id, stackDepth, symbol, module, unresolved, specialEntry);
INSERT INTO OSRT_CALLCHAINS VALUES (1, 0, 7, 9, 0, 0), (1, 1, 8, 9, 0, 0);
CREATE TABLE SAMPLING_CALLCHAINS AS SELECT * FROM OSRT_CALLCHAINS;
CREATE TABLE TARGET_INFO_GPU AS SELECT 0 id, 'GPU' name, 'a' uuid, 10 smCount, 8 computeMajor,
  0 computeMinor, 1000000 totalMemory, 1000000 memoryBandwidth, 64 maxWarpsPerSm,
  32 threadsPerWarp, 32 maxBlocksPerSm, 65536 maxRegistersPerSm, 65536 maxShmemPerSm;
CREATE TABLE TARGET_INFO_CUDA_DEVICE AS SELECT 0 gpuId, 0 cudaId, 5 pid;
CREATE TABLE TARGET_INFO_CUDA_CONTEXT_INFO AS SELECT 5 processId, 1 contextId, 0 deviceId,
  7 nullStreamId;
CREATE TABLE TARGET_INFO_CUDA_STREAM AS SELECT 5 processId, 1 contextId, 9 streamId, 2 flag,
  0 priority;
CREATE TABLE TARGET_INFO_SESSION_START_TIME AS SELECT 1700000000000000000 utcEpochNs;
CREATE TABLE ANALYSIS_DETAILS AS SELECT 500 duration;
CREATE TABLE META_DATA_CAPTURE (name, value);
INSERT INTO META_DATA_CAPTURE VALUES ('PROCESS_0:COMMAND', 'app'), ('PROCESS_0:ARGUMENT_0', '-n');
CREATE TABLE PROCESSES AS SELECT 83886080 globalPid, 'app' name;
CREATE TABLE ThreadNames AS SELECT 3 nameId, 83886086 globalTid;
COMMIT;

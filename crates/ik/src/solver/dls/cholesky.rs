//! Solves a symmetric positive definite system in place, in 3 by 3 blocks.
//!
//! Goals come in threes of rows, and fixed-size blocks unroll fully. nalgebra's factorisation
//! consumes its matrix, and so would allocate in every step.

use alloc::{vec, vec::Vec};

use crate::math::{Real, Vec3};

/// Three rows.
pub(super) type Block<T> = [Vec3<T>; 3];

/// The lower triangle, a row of blocks after another.
#[derive(Clone, Debug)]
pub(super) struct Triangle<T> {
    blocks: Vec<Block<T>>,
    size: usize,
}

#[inline(always)]
fn row_start(row: usize) -> usize {
    row * (row + 1) / 2
}

impl<T: Real> Triangle<T> {
    /// With room for `most` blocks a side.
    pub fn new(most: usize) -> Self {
        Self { blocks: vec![[Vec3::zero(); 3]; row_start(most)], size: 0 }
    }

    /// Becomes `diagonal` times the identity, of `size` blocks a side.
    #[inline(always)]
    pub fn reset(&mut self, size: usize, diagonal: T) {
        self.size = size;
        self.blocks[..row_start(size)].fill([Vec3::zero(); 3]);
        for row in 0..size {
            self.blocks[row_start(row) + row] = Vec3::axes().map(|axis| axis * diagonal);
        }
    }

    /// The blocks of one row from column `from` to the diagonal.
    #[inline(always)]
    pub fn row_mut(&mut self, row: usize, from: usize) -> &mut [Block<T>] {
        &mut self.blocks[row_start(row) + from..row_start(row + 1)]
    }

    /// Replaces the matrix by its factor `L`, with the reciprocals on its diagonal. Rounding can
    /// take a pivot under the damping that the matrix was built with, so `floor` is that damping.
    #[inline(always)]
    pub fn factor(&mut self, floor: T) {
        for row in 0..self.size {
            let (done, rest) = self.blocks.split_at_mut(row_start(row));
            for column in 0..=row {
                let mut block = rest[column];
                let other = if column < row { &done[row_start(column)..] } else { &*rest };
                for (left, right) in rest[..column].iter().zip(other) {
                    for (sum, &left) in block.iter_mut().zip(left) {
                        *sum -= times(right, left);
                    }
                }
                rest[column] = if column < row {
                    block.map(|row| forward(&other[column], row))
                } else {
                    factor_block(block, floor)
                };
            }
        }
    }

    /// Replaces `vector` by the solution for it, after [`Self::factor`].
    #[inline(always)]
    pub fn solve(&self, vector: &mut [Vec3<T>]) {
        let rows = |row: usize| &self.blocks[row_start(row)..row_start(row + 1)];
        for row in 0..self.size {
            let known = rows(row).iter().zip(&vector[..row]);
            let left = known.fold(vector[row], |left, (block, &part)| left - times(block, part));
            vector[row] = forward(&rows(row)[row], left);
        }
        for row in (0..self.size).rev() {
            let solved = backward(&rows(row)[row], vector[row]);
            vector[row] = solved;
            for (block, part) in rows(row).iter().zip(&mut vector[..row]) {
                *part -= block[0] * solved.x + block[1] * solved.y + block[2] * solved.z;
            }
        }
    }
}

#[inline(always)]
fn times<T: Real>(block: &Block<T>, vector: Vec3<T>) -> Vec3<T> {
    Vec3::new(block[0].dot(vector), block[1].dot(vector), block[2].dot(vector))
}

#[inline(always)]
fn factor_block<T: Real>([a, b, c]: Block<T>, floor: T) -> Block<T> {
    let reciprocal_root = |pivot: T| {
        let pivot = pivot.at_least(floor);
        pivot.sqrt() * (T::one() / pivot)
    };
    let first = reciprocal_root(a.x);
    let (b_x, c_x) = (b.x * first, c.x * first);
    let second = reciprocal_root(b.y - b_x * b_x);
    let c_y = (c.y - c_x * b_x) * second;
    let third = reciprocal_root(c.z - c_x * c_x - c_y * c_y);
    let zero = T::zero();
    [Vec3::new(first, zero, zero), Vec3::new(b_x, second, zero), Vec3::new(c_x, c_y, third)]
}

/// Solves `L x = vector` for a diagonal block.
#[inline(always)]
fn forward<T: Real>([a, b, c]: &Block<T>, vector: Vec3<T>) -> Vec3<T> {
    let x = vector.x * a.x;
    let y = (vector.y - b.x * x) * b.y;
    Vec3::new(x, y, (vector.z - c.x * x - c.y * y) * c.z)
}

/// Solves `Lᵀ x = vector` for a diagonal block.
#[inline(always)]
fn backward<T: Real>([a, b, c]: &Block<T>, vector: Vec3<T>) -> Vec3<T> {
    let z = vector.z * c.z;
    let y = (vector.y - c.y * z) * b.y;
    Vec3::new((vector.x - b.x * y - c.x * z) * a.x, y, z)
}
